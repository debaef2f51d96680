package schedule

// leastLoan is the smallest sum worth lending, in dollars.
const leastLoan = 1e-6

// Slots says how many workers may run, and on what money.
//
// Watching spend from outside is a race, so each worker is given a share of what is left and
// stops by itself when that is gone. Shares and spend never add up to more than the budget, and
// so a sweep overshoots by no more than each running worker's last request.
type Slots struct {
	size    int
	width   int
	running int
	round   int // counts the narrowings

	budget  float64 // 0 for none
	spent   float64
	given   float64
	typical float64 // the mean cost of the turns that ran to their end
	whole   int
}

// Lease is a worker's slot.
type Lease struct {
	USD   float64 // 0 for no limit
	round int
}

// NewSlots returns size slots, for a sweep that has already spent some dollars.
func NewSlots(size int, spent float64) *Slots { return &Slots{size: size, width: size, spent: spent} }

// SetBudget sets the limit on all spend, past and future; 0 is none.
func (s *Slots) SetBudget(usd float64) { s.budget = usd }

// Running is the number of leases out.
func (s *Slots) Running() int { return s.running }

// Width is the number of workers allowed at once.
func (s *Slots) Width() int { return s.width }

// Spent reports whether the budget is gone.
func (s *Slots) Spent() bool { return s.budget > 0 && s.budget-s.spent < leastLoan }

// Lease gives a slot to one of the jobs that want one, or reports that it must wait. The job
// needs at least need to get anywhere and may have no more than most; 0 is no bound.
func (s *Slots) Lease(wanting int, need, most float64) (Lease, bool) {
	if s.running >= s.width {
		return Lease{}, false
	}
	usd := most
	if s.budget > 0 {
		free := s.budget - s.spent - s.given
		// Short of money, finishing some items is better than starting many.
		need = max(need, 1.5*s.typical, leastLoan)
		if most > 0 {
			need = min(need, most)
		}
		if free < leastLoan || (free < need && s.running > 0) {
			return Lease{}, false
		}
		usd = min(free, max(need, free/float64(min(wanting, s.size-s.running))))
		if most > 0 {
			usd = min(usd, most)
		}
	}
	s.running++
	s.given += usd
	return Lease{USD: usd, round: s.round}, true
}

// Release takes a slot back, with what its worker spent. A worker that ran to its end widens
// a narrowed wave by one.
func (s *Slots) Release(lease Lease, spent float64, whole bool) {
	s.running--
	s.given -= lease.USD
	s.spent += spent
	if s.running == 0 {
		s.given = 0 // sheds rounding
	}
	if !whole {
		return
	}
	s.whole++
	s.typical += (spent - s.typical) / float64(s.whole)
	if lease.round == s.round {
		s.width = min(s.size, s.width+1)
	}
}

// Narrow halves the number running when a worker meets a rate limit. Workers that were already running
// meet the same limit, and do not halve it again.
func (s *Slots) Narrow(lease Lease) {
	if lease.round == s.round {
		s.width = max(1, min(s.width, s.running)/2)
		s.round++
	}
}
