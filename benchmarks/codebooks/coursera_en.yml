# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: the course overall
    supports: It is a great course
    blocks: It is a bad course
  teacher:
    topic: the instructor
    supports: The instructor teaches well
    blocks: The instructor teaches badly
  lectures:
    topic: lectures and videos
    supports: The lectures are clear and engaging
    blocks: The lectures are confusing or dull
  assignments:
    topic: assignments, quizzes and grading
    supports: The assignments are useful
    blocks: The assignments are frustrating
  material:
    topic: course material and readings
    supports: The material is good
    blocks: The material is poor
  depth:
    topic: depth and difficulty
    supports: It is thorough and easy to follow
    blocks: It is too shallow or too hard
  usefulness:
    topic: practical use and value
    supports: It is useful in practice
    blocks: It is of no practical use
