"""The recurrence, which reads word order, and the aspects that its tokens mark."""
