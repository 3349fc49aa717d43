# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: the company overall
    supports: I am happy with this company
    blocks: I am unhappy with this company
  app:
    topic: the app or website
    supports: The app works well
    blocks: The app does not work properly
  ease:
    topic: ease of use
    supports: It is easy to use
    blocks: It is hard to use
  staff:
    topic: staff and customer support
    supports: The staff are helpful
    blocks: The support is unhelpful
  price:
    topic: price and value for money
    supports: The prices are good
    blocks: It is too expensive
  speed:
    topic: speed of delivery or service
    supports: It is fast
    blocks: It is slow
  competitors:
    topic: comparison with competitors
    supports: It is better than the others
    blocks: The others are better
  account:
    topic: logging in and account access
    supports: Logging in is easy
    blocks: I cannot get into my account
  discounts:
    topic: discounts and promotions
    supports: The offers are good
    blocks: The offers are poor or not honoured
