# See docs/worth.md.
worth:
  shortlist: 3 # how many new concepts can be fielded
