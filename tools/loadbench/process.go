package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// server is a proxy under test.
type server struct {
	name, address string
	// pid is 0 for the upstream itself.
	pid  int
	stop func()
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	return listener.Addr().String(), nil
}

// start runs a program, with only these variables and its output in a file,
// and waits until it listens.
func (b *bench) start(name, address string, variables []string, program string, args ...string) (*server, error) {
	log, err := os.Create(filepath.Join(b.scratch, name+".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	ctx, cancel := context.WithCancel(b.ctx)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(variables, "HOME="+b.scratch), log, log
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, 5*time.Second
	err = cmd.Start()
	if err != nil {
		cancel()
		return nil, err
	}
	ended := make(chan struct{})
	go func() { _ = cmd.Wait(); close(ended) }()
	s := &server{name: name, address: address, pid: cmd.Process.Pid, stop: func() { cancel(); <-ended }}
	if !listens(address, ended) {
		s.stop()
		output, _ := os.ReadFile(log.Name())
		return nil, fmt.Errorf("%s did not start:\n%s", name, output)
	}
	return s, nil
}

func listens(address string, ended <-chan struct{}) bool {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); {
		select {
		case <-ended:
			return false
		case <-time.After(20 * time.Millisecond):
		}
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
			return true
		}
	}
	return false
}

// cpu is the processor time of the server and its workers so far.
func (s *server) cpu() (total time.Duration) {
	processes, _ := procfs.AllProcs()
	for _, process := range processes {
		if stat, err := process.Stat(); err != nil || s.pid == 0 || stat.PID != s.pid && stat.PPID != s.pid {
			continue
		}
		threads, _ := procfs.AllThreads(process.PID)
		for _, thread := range threads {
			stat, _ := thread.Schedstat()
			total += time.Duration(stat.RunningNanoseconds)
		}
	}
	return total
}

// peak is the most memory that the server has had resident, in MB.
func (s *server) peak() (float64, error) {
	process, err := procfs.NewProc(s.pid)
	if err != nil {
		return 0, err
	}
	status, err := process.NewStatus()
	return float64(status.VmHWM) / mb, err
}
