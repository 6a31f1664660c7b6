environment: [boundary, mill, oven]
primitives: [wheat, egg]
recipes:
  flour: {_at: mill, wheat: 1, _yield: 2}
  cake: {_at: oven, flour: 2, egg: 1}
  bread: {_at: oven, flour: 2}
