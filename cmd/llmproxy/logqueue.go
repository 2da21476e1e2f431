package main

import (
	"bytes"
	"io"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// maxQueuedLog is some 10,000 records, which covers a reader's pause of seconds under full load.
	maxQueuedLog = 4 << 20
	// logDelay is how long records gather, since one write for each would cost more than making them.
	logDelay = 2 * time.Millisecond
	// logFlushTimeout is how long a process that is ending waits for the log's reader.
	logFlushTimeout = 2 * time.Second
)

// logQueue writes log records in the background, so that a reader that has
// stopped cannot stop traffic. Records that do not fit are dropped and counted.
type logQueue struct {
	out     io.Writer
	dropped atomic.Int64

	mu      sync.Mutex
	waiting []byte
	// writing is closed when the background writer has nothing left. It is nil while none runs.
	writing chan struct{}
}

func newLogQueue(out io.Writer) *logQueue { return &logQueue{out: out} }

// Write takes one record, which ends in its only line break. It never waits for the reader.
func (q *logQueue) Write(record []byte) (int, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.waiting)+len(record) > maxQueuedLog {
		q.dropped.Add(1)
		return len(record), nil
	}
	q.waiting = append(q.waiting, record...)
	if q.writing == nil {
		q.writing = make(chan struct{})
		go q.drain()
	}
	return len(record), nil
}

func (q *logQueue) drain() {
	var records []byte
	for {
		time.Sleep(logDelay)
		records = q.take(records[:0])
		if len(records) == 0 {
			return
		}
		n, _ := q.out.Write(records)
		q.dropped.Add(int64(bytes.Count(records[n:], []byte("\n"))))
	}
}

// take returns the waiting records, in exchange for an empty buffer. With none, the writer's work is over.
func (q *logQueue) take(empty []byte) (records []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	records, q.waiting = q.waiting, empty
	if len(records) == 0 {
		close(q.writing)
		q.writing, q.waiting = nil, nil
	}
	return records
}

// close waits a short while for the last records to be written.
func (q *logQueue) close() {
	q.mu.Lock()
	writing := q.writing
	q.mu.Unlock()
	if writing != nil {
		select {
		case <-writing:
		case <-time.After(logFlushTimeout):
		}
	}
}
