format: 1
name: coffee
about: >
  The Great American Coffee Taste Test (James Hoffmann and Cometeer, 2023), as republished by
  TidyTuesday. Viewers of a coffee channel tasted four unlabelled coffees at home, so they are
  enthusiasts and no sample of the public. Their text is short tasting notes, not answers to "why".
  Tasters were told nothing about the coffees, while a simulator has to be given a description.
  Only adults' cells with both a rating and a note are analysed; people who gave no age are kept.

responses:
  file: coffee/coffee_survey.csv
  download:
    url: https://raw.githubusercontent.com/rfordatascience/tidytuesday/dca315d1bf4db739ae8ec08527b94eaa7f415ce7/data/2024/2024-05-14/coffee_survey.csv
    sha256: a8eaca22921481ceb2151667851c684d8de79754aa6a1f0b19dc8d419dee2272
    shape: [4042, 57]
respondent: submission_id
missing: [NA]
wide:
  preference: coffee_{concept}_personal_preference
  bitterness: coffee_{concept}_bitterness
  acidity: coffee_{concept}_acidity
  notes: coffee_{concept}_notes

# Race and politics are in the file, and are deliberately given no role.
descriptors: [age, gender, education_level]
context: [cups, favorite, style, strength, roast_level, expertise]
categories: [cups]
intermediate: [bitterness, acidity]
rationale: notes
rationale_question: What are your tasting notes?
outcome:
  column: preference
  scale: [1, 5]
  kind: liking
  question: How much do you like this coffee?
pick: prefer_overall
questions:
  bitterness: {kind: scale, scale: [1, 5], question: "How bitter is this coffee?"}
  acidity: {kind: scale, scale: [1, 5], question: "How acidic is this coffee?"}
  pick: {kind: choice, column: prefer_overall, question: "Which of the coffees do you prefer?"}

exclude:
  under 18: {column: age, drop: ["<18 years old"]}
  no tasting note: {blank_rationale: true}

concepts:
  A:
    label: Coffee A
    text: A lightly roasted coffee from Kenya.
    features: {roast: light, beans: single origin}
  B:
    label: Coffee B
    text: A medium-roasted blend of coffees.
    features: {roast: medium, beans: blend}
  C:
    label: Coffee C
    text: A dark-roasted blend of coffees.
    features: {roast: dark, beans: blend}
  D:
    label: Coffee D
    text: A lightly roasted coffee from Colombia, natural-processed and fermented.
    features: {roast: light, beans: single origin}

codebook: codebook.yml

labels:
  education_level: education
  cups: cups of coffee a day
  favorite: favourite coffee drink
  style: preferred style of coffee
  strength: preferred strength
  roast_level: preferred roast
  expertise: self-rated coffee expertise (1 to 10)
subgroups: [gender, age]
strata:
  - {column: age}
  - {column: gender}
