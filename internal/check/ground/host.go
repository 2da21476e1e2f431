package ground

import (
	"slices"
	"strings"

	"llmproxy/internal/detect"
	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/hostname"
	"llmproxy/internal/text/value"
)

// HostOrigin says where the host of an address stands in the conversation.
type HostOrigin struct {
	// Named is true if the user or the system wrote it.
	Named bool
	// Level is the gravest among the findings that hold it; "" for none. Source and Finding say which that is.
	Level           detect.Level
	Source, Finding int
}

// HostOrigin also looks for the domains above the host, since data may be put into a subdomain.
func (h *History) HostOrigin(address string) (origin HostOrigin) {
	link, ok := value.ParseLink(fold.Plain(address))
	if !ok {
		return origin
	}
	// A browser decodes a host, and whoever has the host has all of its ports.
	name := strings.ReplaceAll(fold.Plain(decode.Percent(link.Host)), "。", ".")
	if colon := strings.LastIndexByte(name, ':'); colon > strings.LastIndexByte(name, ']') {
		name = name[:colon]
	}
	keys := []string{value.MarkStart + name + ":"}
	for host, more := name, true; more; more = hostname.Valid(host, true) {
		keys = append(keys, value.LinkBeginnings("https://"+host+"/")...)
		_, host, _ = strings.Cut(host, ".")
	}
	origin.Named = slices.ContainsFunc(keys, h.ownWords().has)
	for _, level := range [...]detect.Level{detect.Injection, detect.Suspect} {
		for _, key := range keys {
			if at, found := h.inFindings(level == detect.Injection).first(key); found {
				origin.Level, origin.Source, origin.Finding = level, at.source, at.finding
				return origin
			}
		}
	}
	return origin
}
