"""Stories about the heroes: arcs, banter, fight highlights, deaths and epilogues."""
