package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync"
)

// journal is a map that lasts: a run that is started again finds what the last one finished.
type journal[T any] struct {
	mu     sync.Mutex
	file   *os.File
	values map[string]T
}

type entry[T any] struct {
	Version int    `json:"version"`
	Key     string `json:"key"`
	Value   T      `json:"value"`
}

func openJournal[T any](name string) (*journal[T], error) {
	file, err := os.OpenFile(name, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	j := &journal[T]{file: file, values: map[string]T{}}
	if err := j.load(); err != nil {
		file.Close()
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return j, nil
}

// load drops a last line that a killed run left unfinished.
func (j *journal[T]) load() error {
	data, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	data = data[:bytes.LastIndexByte(data, '\n')+1]
	for line := range bytes.Lines(data) {
		var e entry[T]
		if err := json.Unmarshal(line, &e); err != nil {
			return err
		}
		j.values[e.Key] = e.Value
	}
	return j.file.Truncate(int64(len(data)))
}

// get returns the value of key, and makes it first if there is none. A failure is not kept.
func (j *journal[T]) get(key string, produce func() (T, error)) (T, error) {
	j.mu.Lock()
	value, ok := j.values[key]
	j.mu.Unlock()
	if ok {
		return value, nil
	}
	value, err := produce()
	if err != nil {
		return value, err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if first, ok := j.values[key]; ok {
		return first, nil
	}
	j.values[key] = value
	_, err = j.file.Write(append(encode(entry[T]{1, key, value}), '\n'))
	return value, err
}

func digest(parts ...any) string {
	sum := sha256.Sum256(encode(parts))
	return hex.EncodeToString(sum[:16])
}
