# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: the product overall
    supports: I love this product
    blocks: I do not like this product
  quality:
    topic: taste and quality
    supports: It tastes good
    blocks: It tastes bad
  options:
    topic: size, packaging and variety
    supports: The size and options suit me
    blocks: The size or packaging is wrong
  recommendation:
    topic: recommending it or buying it again
    supports: I recommend it
    blocks: I would not recommend it
  price:
    topic: price and value for money
    supports: It is worth the price
    blocks: It is too expensive
  availability:
    topic: availability
    supports: I am glad that I can get it here
    blocks: It is hard to find
  shipping:
    topic: shipping and delivery
    supports: It arrived quickly and intact
    blocks: It arrived late or damaged
