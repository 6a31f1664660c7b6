# Extended Craft. Its recipes with the most ingredients are tried first.
environment: [boundary, workshop0, workshop1, workshop2, water, stone]
primitives: [iron, grass, wood, rock, gold, gem]
recipes:
  plank: {_at: workshop0, wood: 1}
  rope: {_at: workshop0, grass: 1}
  axe: {_at: workshop0, stick: 1, iron: 1}
  hammer: {_at: workshop0, wood: 1, rock: 1}
  arrow: {_at: workshop0, knife: 1, wood: 1}
  goldarrow: {_at: workshop0, gold: 1, wood: 1}
  flag: {_at: workshop0, stick: 1, cloth: 1, iron: 1}
  stick: {_at: workshop1, wood: 1}
  shears: {_at: workshop1, stick: 1, iron: 1}
  bed: {_at: workshop1, plank: 1, grass: 1}
  bundle: {_at: workshop1, wood: 1, grass: 1}
  slingshot: {_at: workshop1, rope: 1, wood: 1, rock: 1}
  bridge: {_at: workshop2, wood: 1, iron: 1}
  cloth: {_at: workshop2, grass: 1}
  ladder: {_at: workshop2, plank: 1, stick: 1}
  knife: {_at: workshop2, iron: 1, rock: 1}
  bow: {_at: workshop2, rope: 1, bundle: 1}
  bench: {_at: workshop2, hammer: 1, wood: 1, iron: 1}
