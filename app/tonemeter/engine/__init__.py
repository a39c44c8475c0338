"""The compiled path from bytes to probabilities, shared by every method and by training.

texts -> tokenizer -> features -> scoring (-> explain), with `plan` laying a bundle out for them.
"""
