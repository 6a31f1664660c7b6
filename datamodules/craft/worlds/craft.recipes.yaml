# Craft. The paper calls the workshops the toolshed, the workbench and the factory.
environment: [boundary, workshop0, workshop1, workshop2, water, stone]
primitives: [iron, grass, wood, gold, gem]
recipes:
  plank: {_at: workshop0, wood: 1}
  rope: {_at: workshop0, grass: 1}
  axe: {_at: workshop0, stick: 1, iron: 1}
  stick: {_at: workshop1, wood: 1}
  shears: {_at: workshop1, stick: 1, iron: 1}
  bed: {_at: workshop1, plank: 1, grass: 1}
  bridge: {_at: workshop2, wood: 1, iron: 1}
  cloth: {_at: workshop2, grass: 1}
  ladder: {_at: workshop2, plank: 1, stick: 1}
