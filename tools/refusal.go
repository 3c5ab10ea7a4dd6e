package tools

import "errors"

// A refusal is an error of Prepare that carries the fields of a Result with it.
type refusal struct {
	error
	needs  []string
	quotes bool
}

func (r refusal) Unwrap() error { return r.error }

// Refused is the result of a call that Prepare turned down.
func Refused(err error) Result {
	var r refusal
	errors.As(err, &r)
	return Result{Output: err.Error(), Failed: true, Needs: r.needs, Quotes: r.quotes}
}
