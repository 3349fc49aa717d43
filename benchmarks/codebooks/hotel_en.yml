# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: the hotel overall
    supports: It is a great hotel
    blocks: It is a bad hotel
  service:
    topic: staff and service
    supports: The staff are friendly and helpful
    blocks: The service is poor
  location:
    topic: location
    supports: The location is convenient
    blocks: The location is bad
  rooms:
    topic: the room, its bed and amenities
    supports: The room is comfortable
    blocks: The room is small or uncomfortable
  cleanliness:
    topic: cleanliness
    supports: It is clean
    blocks: It is dirty
  price:
    topic: price and value for money
    supports: It is worth the price
    blocks: It is too expensive
  food:
    topic: breakfast, food and drinks
    supports: The food is good
    blocks: The food is bad
  facilities:
    topic: the building, decor and facilities
    supports: The facilities and decor are nice
    blocks: The facilities are poor or dated
