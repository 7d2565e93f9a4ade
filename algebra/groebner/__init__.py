"""The Gröbner engine: F4 modulo primes, changes of order, lifting to Q, and proofs."""
