package sops

import "errors"

// combineShares recovers a data key that was split between key groups by
// Shamir's scheme. Each share is a point for every byte of the key, followed by
// the x that they have in common; the key is the polynomials' value at zero.
func combineShares(shares [][]byte) ([]byte, error) {
	size := len(shares[0]) - 1
	for _, share := range shares {
		if size < 1 || len(share) != size+1 {
			return nil, errors.New("the shares of its key groups do not belong together")
		}
	}
	key := make([]byte, size)
	for i, share := range shares {
		weight := byte(1)
		for j, other := range shares {
			if i != j {
				weight = multiply(weight, multiply(other[size], invert(other[size]^share[size])))
			}
		}
		for at := range key {
			key[at] ^= multiply(share[at], weight)
		}
	}
	return key, nil
}

// multiply works in the field that AES uses, in constant time.
func multiply(a, b byte) (product byte) {
	for range 8 {
		product ^= a & -(b & 1)
		a = a<<1 ^ 0x1b&-(a>>7)
		b >>= 1
	}
	return product
}

// invert raises to the power 254.
func invert(a byte) byte {
	inverse := byte(1)
	for range 7 {
		a = multiply(a, a)
		inverse = multiply(inverse, a)
	}
	return inverse
}
