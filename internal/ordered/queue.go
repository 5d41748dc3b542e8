// Package ordered keeps things in order: jobs that run in parallel, and
// sequences that are merged.
package ordered

// Queue holds the jobs under way. The zero value is empty. One goroutine owns
// it, and bounds the work by looking at Len before it starts another job.
//
// Each job gets a goroutine of its own. A pool of workers would keep every core
// busy while the owner, woken by a finished job, waited for one of them.
type Queue[J any] struct {
	running []*slot[J]
	spare   []*slot[J]
	lent    *slot[J]
}

type slot[J any] struct {
	job  J
	done chan struct{}
}

// Len returns how many jobs have been started and not yet handed back.
func (q *Queue[J]) Len() int { return len(q.running) }

// Prepare returns the job that Start will run next, for the caller to fill in.
// It is a zero value or a finished job, whose buffers can be reused.
func (q *Queue[J]) Prepare() *J {
	if len(q.spare) == 0 {
		q.spare = append(q.spare, &slot[J]{done: make(chan struct{}, 1)})
	}
	return &q.spare[len(q.spare)-1].job
}

// Start runs work on the job that Prepare returned.
func (q *Queue[J]) Start(work func(*J)) {
	s := q.spare[len(q.spare)-1]
	q.spare, q.running = q.spare[:len(q.spare)-1], append(q.running, s)
	go func() {
		work(&s.job)
		s.done <- struct{}{}
	}()
}

// Next waits for the oldest job. The job is the caller's until the following
// call of Next.
func (q *Queue[J]) Next() *J {
	if q.lent != nil {
		q.spare = append(q.spare, q.lent)
	}
	q.lent = q.running[0]
	q.running = append(q.running[:0], q.running[1:]...)
	<-q.lent.done
	return &q.lent.job
}

// Discard waits for every job under way and drops the results.
func (q *Queue[J]) Discard() {
	for _, s := range q.running {
		<-s.done
	}
	q.spare, q.running = append(q.spare, q.running...), q.running[:0]
}
