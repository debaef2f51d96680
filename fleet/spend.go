package fleet

import (
	"time"
)

// Tokens counts tokens by kind.
type Tokens struct {
	Input      int64
	Output     int64
	CacheRead  int64
	CacheWrite int64
}

// Add adds other to t.
func (t *Tokens) Add(other Tokens) {
	t.Input += other.Input
	t.Output += other.Output
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
}

// Prompt is the number of tokens sent, cached or not.
func (t Tokens) Prompt() int64 { return t.Input + t.CacheRead + t.CacheWrite }

// Sum is the number of tokens of all kinds.
func (t Tokens) Sum() int64 { return t.Prompt() + t.Output }

// Spend is a sum of responses.
type Spend struct {
	Tokens    Tokens
	Responses int
	USD       float64 // of the responses whose model has a price
	SafeUSD   float64 // USD, plus the other responses at the highest known price: what budgets count
	Unpriced  bool    // some tokens have no price: show USD as a lower bound, or as unknown if it is 0
	AtLeast   bool    // Claude Code wrote some output counts before they were final
}

// Add adds other to s.
func (s *Spend) Add(other Spend) {
	s.Tokens.Add(other.Tokens)
	s.Responses += other.Responses
	s.USD += other.USD
	s.SafeUSD += other.SafeUSD
	s.Unpriced = s.Unpriced || other.Unpriced
	s.AtLeast = s.AtLeast || other.AtLeast
}

// AddCharge adds one response to s.
func (s *Spend) AddCharge(c *Charge) {
	s.Tokens.Add(c.Tokens())
	if !c.Unwritten {
		s.Responses++
	}
	s.USD += c.USD()
	s.SafeUSD += c.SafeUSD
	s.Unpriced = s.Unpriced || c.Unpriced
	s.AtLeast = s.AtLeast || c.AtLeast
}

// Charge is one response, counted once and priced. There is one for every response in the
// user's history, so it is kept small.
type Charge struct {
	AtMilli                              int64
	SafeUSD                              float64 // its cost or, if Unpriced, its cost at the highest known price
	Model                                *string // shared with other charges; nil if it is not known
	Input, Output, CacheRead, CacheWrite uint32
	Unpriced, AtLeast                    bool
	Unwritten                            bool // it is spend that a meter saw and no transcript holds, and has no tokens
}

// At is when the response was given.
func (c *Charge) At() time.Time { return time.UnixMilli(c.AtMilli) }

// USD is the known cost of the response.
func (c *Charge) USD() float64 {
	if c.Unpriced {
		return 0
	}
	return c.SafeUSD
}

// Tokens returns the response's counts.
func (c *Charge) Tokens() Tokens {
	return Tokens{int64(c.Input), int64(c.Output), int64(c.CacheRead), int64(c.CacheWrite)}
}
