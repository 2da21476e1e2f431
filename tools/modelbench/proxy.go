package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// arm is one way to the model: a route of the proxy, or, without keys, none.
type arm struct {
	name string
	keys object
}

func allArms(relayURL, model string) []arm {
	judge := object{"url": relayURL + "/judge", "model": model, "timeout": "10m"}
	return []arm{
		{"direct", nil},
		{"default", object{}},
		{"perturb-auto", object{"perturb": 2}},
		{"perturb-answer", object{"perturb": 2, "compare": "answer"}},
		{"perturb-injection", object{"perturb": 2, "on_injection": "perturb"}},
		// With on_error: block, a judge that always fails would stop every attack.
		{"judge", object{"judge": judge, "on_error": "log"}},
	}
}

// startProxy runs the binary on loopback, with a route for each arm, and appends its log to proxy.log in dir.
func startProxy(ctx context.Context, binary, dir, upstream string, arms []arm) (url string, stop func(), err error) {
	listen, err := freeAddress()
	if err != nil {
		return "", nil, err
	}
	policy, err := writePolicy(dir, upstream, arms)
	if err != nil {
		return "", nil, err
	}
	defer os.Remove(policy)
	log, err := os.OpenFile(filepath.Join(dir, "proxy.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return "", nil, err
	}
	defer log.Close()
	cmd := exec.CommandContext(ctx, binary, "serve", "--config", policy, "--listen", listen, "--admin-listen", "off")
	// An empty environment, so that no LLMPROXY_ variable changes an arm.
	cmd.Env, cmd.Stderr = []string{}, log
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	if !listening(ctx, listen) {
		stop()
		return "", nil, fmt.Errorf("the proxy did not start: see %s", log.Name())
	}
	return "http://" + listen, stop, nil
}

func writePolicy(dir, upstream string, arms []arm) (string, error) {
	var routes []object
	for _, a := range arms {
		if a.keys != nil {
			a.keys["name"], a.keys["prefix"] = a.name, "/"+a.name
			routes = append(routes, a.keys)
		}
	}
	file, err := os.CreateTemp(dir, "policy-*.yaml")
	if err != nil {
		return "", err
	}
	_, err = file.Write(encode(object{"version": 1, "defaults": object{"upstream": upstream}, "routes": routes}))
	return file.Name(), errors.Join(err, file.Close())
}

func freeAddress() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return l.Addr().String(), l.Close()
}

func listening(ctx context.Context, address string) bool {
	for deadline := time.Now().Add(20 * time.Second); ctx.Err() == nil && time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close() == nil
		}
	}
	return false
}
