package wire

import "github.com/tidwall/gjson"

// Usage has the paths of the figures that add up when one reply takes the place of others.
// Input tokens are not among them: clients read those as the size of the context, and compact their history by it.
type Usage struct {
	// Output are the counts of tokens that the model wrote, and Total, if set, is a count that includes them.
	Output []string
	Total  string
	// Details are other numbers, or objects of numbers.
	Details []string
}

// add returns a reply with the output of an earlier one added to its own.
func (u Usage) add(reply string, earlier []byte) string {
	for _, path := range u.Output {
		written := gjson.GetBytes(earlier, path)
		reply = addNumbers(reply, path, written)
		reply = addNumbers(reply, u.Total, written)
	}
	for _, path := range u.Details {
		reply = addNumbers(reply, path, gjson.GetBytes(earlier, path))
	}
	return reply
}

// addNumbers adds each number in more to the same number under path, where the reply has it.
func addNumbers(reply, path string, more gjson.Result) string {
	if more.IsObject() {
		for key, value := range more.Map() {
			reply = addNumbers(reply, path+"."+gjson.Escape(key), value)
		}
	} else if own := gjson.Get(reply, path); own.Type == gjson.Number {
		reply = Set(reply, path, own.Num+more.Num)
	}
	return reply
}
