# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: el producto en general
    supports: Me encanta este producto
    blocks: No me gusta este producto
  quality:
    topic: el sabor y la calidad
    supports: Sabe bien
    blocks: Sabe mal
  options:
    topic: el tamaño, el envase y la variedad
    supports: El tamaño y las opciones me convienen
    blocks: El tamaño o el envase no son adecuados
  recommendation:
    topic: recomendarlo o volver a comprarlo
    supports: Lo recomiendo
    blocks: No lo recomendaría
  price:
    topic: el precio y la relación calidad-precio
    supports: Vale lo que cuesta
    blocks: Es demasiado caro
  availability:
    topic: la disponibilidad
    supports: Me alegra poder conseguirlo aquí
    blocks: Es difícil de encontrar
  shipping:
    topic: el envío y la entrega
    supports: Llegó rápido y en buen estado
    blocks: Llegó tarde o dañado
