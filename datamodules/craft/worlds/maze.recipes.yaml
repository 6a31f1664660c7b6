# The maze has no things. A goal is a walk from room to room.
primitives: [LL, LD, RD, UL, UR, URU, DRU, LLD, RDD, LUR, LU, RR, RU, UU, DL, DR, DD]
