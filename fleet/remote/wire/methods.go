package wire

import (
	"time"

	"fleettop/fleet"
	"fleettop/fleet/engine/local"
	"fleettop/fleet/sweep/spec"
)

// Protocol goes up with each change to what is sent. Both ends must have the same.
const Protocol = "1"

// Greeting is the line with which each end begins, the host first. What comes before it is a shell's noise.
const Greeting = "fleettop speaks protocol "

// Method is a call with a question of one type and an answer of another.
type Method[Question, Answer any] struct {
	Name string
	Acts bool // it changes something, so it must not be done late or cut short
}

// None is a question or an answer that says nothing.
type None struct{}

// The methods. Begin comes first.
var (
	Begin   = Method[Hello, Welcome]{Name: "begin"}
	Changes = Method[Watch, Update]{Name: "changes"}

	Plan       = Method[fleet.Action, fleet.Plan]{Name: "plan"}
	Do         = Method[fleet.Plan, fleet.Outcome]{Name: "do", Acts: true}
	Details    = Method[fleet.Ref, fleet.Details]{Name: "details"}
	Transcript = Method[fleet.TranscriptQuery, fleet.TranscriptPage]{Name: "transcript"}
	Search     = Method[fleet.SearchQuery, fleet.SearchPage]{Name: "search"}
	Usage      = Method[fleet.UsageQuery, fleet.Usage]{Name: "usage"}
	Salvage    = Method[fleet.Ref, string]{Name: "salvage"}
	Attend     = Method[time.Duration, None]{Name: "attend"}
	Shells     = Method[fleet.Ref, []fleet.Shell]{Name: "shells"}
	ItemWork   = Method[Item, fleet.ItemWork]{Name: "item-work"}

	PlanSweep    = Method[spec.Spec, spec.Plan]{Name: "plan-sweep"}
	ProposeItems = Method[spec.Plan, spec.Plan]{Name: "propose-items", Acts: true}
	StartSweep   = Method[spec.Plan, fleet.Ref]{Name: "start-sweep", Acts: true}
	SweepSpec    = Method[fleet.Ref, spec.Spec]{Name: "sweep-spec"}
	LoadSpec     = Method[string, spec.Spec]{Name: "load-spec"}
	SaveSpec     = Method[SpecFile, string]{Name: "save-spec", Acts: true}
	FindSweep    = Method[string, FoundSweep]{Name: "find-sweep"}

	StartCommand  = Method[Command, None]{Name: "start-command", Acts: true}
	CommandOutput = Method[None, Output]{Name: "command-output"}
	TellCommand   = Method[Input, None]{Name: "tell-command", Acts: true}
)

// Client is who asks, as far as that bears on what is allowed and said.
type Client struct {
	Host     string // what it calls the host
	ReadOnly bool
	ByAgent  bool
}

// Reading is how much of a host a client needs before it goes on.
type Reading int

// The readings.
const (
	ReadNothing  Reading = iota
	ReadScope            // all of the scope
	ReadAsItGoes         // whatever is there: the rest fills in
)

// Hello says what a client wants of a host.
type Hello struct {
	Client
	ClaudeDir string // empty for the host's usual one
	WorkDir   string // for sweeps; empty for the home
	Reading   Reading
	Scope     local.Scope
	Since     time.Time
}

// Welcome is what a host says of itself.
type Welcome struct {
	Version  string
	ReadOnly bool
	Place    Place
}

// Watch asks for what has changed since the last Update, and waits until something has.
type Watch struct {
	Follow bool // the host is to follow its files from now on
}

// Item is one of a sweep's.
type Item struct {
	Sweep fleet.Ref
	Index int
}

// SpecFile is a spec, and where to save it.
type SpecFile struct {
	Spec spec.Spec
	Path string
}

// FoundSweep is the sweep that a name means on one machine.
type FoundSweep struct {
	ID      string
	Started time.Time
}

// Command is one of fleettop's own that is about a host's files, and so runs there. A line has one at a time.
type Command struct {
	Args  []string
	Stdin []byte
}

// Output is what a Command has done since it was last asked.
type Output struct {
	Stdout, Stderr string
	Request        *Request
	Status         *int // set once it has ended
}

// Request is something that a Command needs its user for.
type Request struct {
	Question, Choices string
	Review            string // in place of a question, the id of a sweep to review
}

// Input is the user's answer to a Request, or their Ctrl-C.
type Input struct {
	Answer    string
	Refusal   string // why there is no answer
	Interrupt bool
}
