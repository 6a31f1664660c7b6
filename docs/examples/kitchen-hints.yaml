train:
  get[egg]: [get_egg]
  make[flour]: [get_wheat, use_mill]
  make[bread]: [get_wheat, use_mill, use_oven]
test:
  make[cake]: [get_wheat, use_mill, get_egg, use_oven]
