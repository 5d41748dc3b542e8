// Package optional holds values that may be absent, so that absent is never
// mistaken for zero.
package optional

// Value is a T or nothing. The zero value is nothing.
type Value[T any] struct {
	Value T
	Set   bool
}

// Of returns a value that is present.
func Of[T any](value T) Value[T] { return Value[T]{Value: value, Set: true} }

// If returns a value that is present only if set is true.
func If[T any](value T, set bool) Value[T] {
	if !set {
		return Value[T]{}
	}
	return Of(value)
}

// Or returns the value, or fallback if there is none.
func (v Value[T]) Or(fallback T) T {
	if v.Set {
		return v.Value
	}
	return fallback
}
