# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: l'hôtel en général
    supports: C'est un très bon hôtel
    blocks: C'est un mauvais hôtel
  service:
    topic: le personnel et le service
    supports: Le personnel est aimable et serviable
    blocks: Le service est mauvais
  location:
    topic: l'emplacement
    supports: L'emplacement est pratique
    blocks: L'emplacement est mauvais
  rooms:
    topic: la chambre, son lit et ses équipements
    supports: La chambre est confortable
    blocks: La chambre est petite ou inconfortable
  cleanliness:
    topic: la propreté
    supports: C'est propre
    blocks: C'est sale
  price:
    topic: le prix et le rapport qualité-prix
    supports: Cela vaut son prix
    blocks: C'est trop cher
  food:
    topic: le petit-déjeuner, les repas et les boissons
    supports: La nourriture est bonne
    blocks: La nourriture est mauvaise
  facilities:
    topic: le bâtiment, le décor et les installations
    supports: Les installations et le décor sont agréables
    blocks: Les installations sont médiocres ou vieillottes
