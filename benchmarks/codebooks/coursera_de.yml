# Model-written from the publisher's category names, before any text was scored.
format: 1
reasons:
  overall:
    topic: der Kurs insgesamt
    supports: Es ist ein toller Kurs
    blocks: Es ist ein schlechter Kurs
  teacher:
    topic: die Lehrkraft
    supports: Die Lehrkraft unterrichtet gut
    blocks: Die Lehrkraft unterrichtet schlecht
  lectures:
    topic: Vorlesungen und Videos
    supports: Die Vorlesungen sind klar und fesselnd
    blocks: Die Vorlesungen sind verwirrend oder langweilig
  assignments:
    topic: Aufgaben, Tests und Benotung
    supports: Die Aufgaben sind nützlich
    blocks: Die Aufgaben sind frustrierend
  material:
    topic: Kursmaterial und Lektüre
    supports: Das Material ist gut
    blocks: Das Material ist schlecht
  depth:
    topic: Tiefe und Schwierigkeit
    supports: Er ist gründlich und leicht verständlich
    blocks: Er ist zu oberflächlich oder zu schwer
  usefulness:
    topic: praktischer Nutzen und Wert
    supports: Er ist in der Praxis nützlich
    blocks: Er hat keinen praktischen Nutzen
