package main

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

// client is one kept-alive connection. It writes prepared bytes, since net/http's
// client would take as much CPU as the proxy that it measures.
type client struct {
	net.Conn
	replies *bufio.Reader
}

func dial(address string) (*client, error) {
	conn, err := net.Dial("tcp", address)
	if err != nil {
		return nil, err
	}
	return &client{conn, bufio.NewReader(conn)}, nil
}

// open sends a request, and returns its reply if that is a success.
func (c *client) open(request []byte) (*http.Response, error) {
	_ = c.SetDeadline(time.Now().Add(2 * time.Minute))
	_, err := c.Write(request)
	if err != nil {
		return nil, err
	}
	response, err := http.ReadResponse(c.replies, nil)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		body, _ := io.ReadAll(io.LimitReader(response.Body, 500))
		return nil, fmt.Errorf("status %d: %q", response.StatusCode, body)
	}
	return response, nil
}

// call sends a request and reads its reply to the end.
func (c *client) call(request []byte) (http.Header, error) {
	response, err := c.open(request)
	if err != nil {
		return nil, err
	}
	_, err = io.Copy(io.Discard, response.Body)
	return response.Header, err
}

// firstEvent sends a request and reads its reply up to the end of the first event.
func (c *client) firstEvent(request []byte) (rest io.Reader, err error) {
	response, err := c.open(request)
	if err != nil {
		return nil, err
	}
	lines := bufio.NewReaderSize(response.Body, 512)
	for line := ""; line != "\n" && err == nil; {
		line, err = lines.ReadString('\n')
	}
	return lines, err
}
