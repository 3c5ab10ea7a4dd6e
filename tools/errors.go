package tools

import "errors"

// ErrInvalidCall matches the error of a call that is wrong in form: an unknown tool, or arguments that are
// not JSON or do not fit the schema. A tool's own refusal of a well-formed call does not match.
var ErrInvalidCall = errors.New("invalid call")

// InvalidCall makes err match ErrInvalidCall, and leaves its text as it is.
func InvalidCall(err error) error { return invalidCall{err} }

type invalidCall struct{ error }

func (invalidCall) Is(target error) bool { return target == ErrInvalidCall }

// Refusal is an error of Prepare that also sets the fields of the same names in the call's Result.
type Refusal struct {
	Err    error
	Needs  []string
	Quotes bool
}

func (r Refusal) Error() string { return r.Err.Error() }

func (r Refusal) Unwrap() error { return r.Err }

// Refused returns the result of a call for which Prepare returned err.
func Refused(err error) Result {
	refusal, _ := errors.AsType[Refusal](err)
	return Result{Output: err.Error(), Failed: true, Needs: refusal.Needs, Quotes: refusal.Quotes}
}
