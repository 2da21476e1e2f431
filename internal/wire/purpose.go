package wire

// Purpose says why we made a call of our own. The upstream gets it in PurposeHeader.
type Purpose string

// The purposes.
const (
	ForReview  Purpose = "review"
	ForJudge   Purpose = "judge"
	ForRetry   Purpose = "retry"
	ForPerturb Purpose = "perturb"
	ForHistory Purpose = "history"
)

// PurposeHeader is on every extra call.
const PurposeHeader = "X-Llmproxy-Purpose"

// Spent counts extra calls, and the tokens that their replies reported.
type Spent struct {
	Calls  int `json:"calls"`
	Tokens int `json:"tokens"`
}
