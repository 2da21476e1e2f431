package ground

import (
	"slices"
	"strings"

	"llmproxy/internal/detect"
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
	var keys []string
	for host := link.Host; len(keys) == 0 || hostname.Valid(host, true); _, host, _ = strings.Cut(host, ".") {
		beginnings := value.LinkBeginnings("https://" + host + "/")
		keys = append(keys, beginnings...)
		if len(beginnings) == 0 {
			break
		}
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
