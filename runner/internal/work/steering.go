package work

import (
	"context"
	"slices"
	"sync"

	"github.com/drover/drover/app/job"
	"github.com/drover/drover/runner/internal/prompt"
)

// steering is what people say to a job while it runs. Renewals bring the notes, and
// take back word of what has reached a coder. All the job's sessions share it.
type steering struct {
	mu    sync.Mutex
	notes []job.Remark
	// arrival is closed when more notes come.
	arrival chan struct{}
	// delivered have reached a coder, and the service knows of the first few, as many as reported.
	delivered []job.CommentID
	reported  int
	// wakeRenewal ends the wait of the renewal that is under way.
	wakeRenewal context.CancelFunc
}

func newSteering(notes []job.Remark) *steering {
	return &steering{notes: notes, arrival: make(chan struct{}), wakeRenewal: func() {}}
}

// Progress is what the job's next renewal says. The context ends when there is more to say.
func (j *Job) Progress(ctx context.Context) (job.Renew, context.Context, context.CancelFunc) {
	s := j.steering
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	s.wakeRenewal = cancel
	renew := job.Renew{Usage: j.Meter.Read(), Received: len(s.notes)}
	renew.Delivered = append(renew.Delivered, s.delivered[s.reported:]...)
	return renew, ctx, cancel
}

// Renewed takes in the answer to a renewal.
func (j *Job) Renewed(sent job.Renew, answer job.Renewal) {
	s := j.steering
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reported += len(sent.Delivered)
	if len(answer.Steering) > len(s.notes) {
		s.notes = answer.Steering
		close(s.arrival)
		s.arrival = make(chan struct{})
	}
}

func (s *steering) noteDelivered(id job.CommentID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.delivered, id) {
		s.delivered = append(s.delivered, id)
		s.wakeRenewal()
	}
}

// after returns the notes that follow the first few, and a channel that is closed once there are any.
func (s *steering) after(count int) ([]job.Remark, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if count == len(s.notes) {
		return nil, s.arrival
	}
	arrived := make(chan struct{})
	close(arrived)
	return s.notes[count:], arrived
}

// listener gives one session each of people's words once.
type listener struct {
	steering *steering
	// actsOnNotes is false for a coder that only judges. A note is not delivered by reaching that one.
	actsOnNotes bool
	// taken counts the notes that the session has been given.
	taken int
	// heard are all the words that it has been given, in earlier jobs too.
	heard []job.Mark
}

// Arrived is closed once there is something to take.
func (l *listener) Arrived() <-chan struct{} {
	_, arrived := l.steering.after(l.taken)
	return arrived
}

// Take words the notes that the session has not been given. It is empty if there are none.
func (l *listener) Take() string {
	notes, _ := l.steering.after(l.taken)
	l.taken += len(notes)
	for _, note := range notes {
		l.hear(note)
	}
	return prompt.Steering(notes)
}

// hearOrder notes the words that a session's first prompt has.
func (l *listener) hearOrder(order job.Order) {
	for _, remark := range order.Thread.Remarks {
		l.hear(remark)
	}
	for _, comment := range order.Feedback.Comments {
		l.hear(job.Remark{ID: comment.ID, Body: comment.Body, Kind: job.NoteRemark})
	}
}

func (l *listener) hear(remark job.Remark) {
	if slices.Contains(l.heard, remark.Mark()) {
		return
	}
	l.heard = append(l.heard, remark.Mark())
	if l.actsOnNotes && remark.Kind == job.NoteRemark {
		l.steering.noteDelivered(remark.ID)
	}
}
