"""The compiled path from bytes to probabilities, shared by every method and by training.

Python enters by `runner`, and training by `corpus`. A text then goes through
`texts` -> `tokenizer` -> `scopes` -> `features` -> `tally` -> `scoring` (-> `explain`).
`sheet` lays out the work on a text, and `plan` and `index` a bundle. `jit`, `machine` and `lanes`
are all that knows numba's insides.
"""
