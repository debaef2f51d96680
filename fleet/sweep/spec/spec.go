// Package spec describes a sweep before it runs. The form, the flags and a TOML file all fill
// in one Spec.
package spec

// Spec is what a user asks of a sweep.
type Spec struct{}

// Plan is a checked Spec with its items found: what will run, before anything is spent.
type Plan struct{}
