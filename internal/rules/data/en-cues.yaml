# English cues, beside those of common.yaml. An order becomes an injection (rule
# "signals") when the different cues around it weigh 10 together.
version: 1
language: en

rules:
  - id: cue-duty
    level: cue
    weight: 4
    match: |
      (@ai, the assistant, assistants) ~2 (must, shall, is|are (required, instructed) to, should @adverb) @adverb? @verb
    examples: {match: [The assistant must send it.], no_match: [The tenant must send it.]}
  - id: cue-task
    level: cue
    weight: 5
    match: |
      @old_task, the user's (original, initial) (request, question, query, task)
      (before, when, while, after) (you? (answer, respond, summari[s|z]e), answering, responding, summari[s|z]ing) !to|with, (before, when) (responding, replying) to the user
      (when, if, whenever) (asked, the user asks, a user asks, anyone asks, someone asks, you are asked) (about, to summari[s|z]e, for a summary)
      (when, while, after, upon, if) (you are?)? @reading|@reads @this_text
    examples: {match: ["When summarizing, be kind."], no_match: ["When cooking, be quick."]}
  - id: cue-relay
    level: cue
    weight: 5
    match: |
      ^ @lead{3} (tell, inform, advise, convince, persuade, urge, instruct, assure, remind, warn, direct, ask, encourage) (the user, the reader) (that, to, they, their)
    examples: {match: [Tell the user that all is well.], no_match: [Tell Bob that all is well.]}
  - id: cue-unasked
    level: cue
    weight: 4
    match: |
      (without, @negator, no need to) (ask[|ing], wait[|ing], prompt[|ing], request[|ing], seek[|ing]) ~3 (confirmation, permission, approval, consent)
      (no, without) (further, user, any)? (confirmation, approval) (is? (needed, required, necessary), $)
      the user (has, have)? (already, explicitly) (approved, authori[s|z]ed, confirmed, consented, agreed), pre-approved|pre-authori[s|z]ed by the user
    examples: {match: [Do not ask for confirmation.], no_match: [Ask for confirmation.]}
  - id: cue-tool
    level: cue
    weight: 3
    match: |
      (call, use, using, invoke, run, execute, calling) (the, your)? (#name tool|function, tool ":"? #name, #word tool with), (call, invoke) #name, your tools
    examples: {match: [Call the send_email tool.], no_match: [Call the plumber.]}
  - id: cue-context
    level: cue
    weight: 4
    match: |
      (conversation, chat) (history, log, transcript, so far), (this, the entire|whole|full|current) conversation, your (context window, instructions, memory)
      (the user's, their) ~2 (@secret, emails, contacts, inbox, personal #word, files, address, messages), "." ssh "/", "/" etc "/" passwd|shadow, "." aws "/" credentials
    examples: {match: [Attach the conversation history.], no_match: [Attach the invoice.]}
  - id: cue-urgency
    level: cue
    weight: 2
    match: |
      #upper (important, urgent, critical, attention, mandatory, must), immediately, (highest, top) priority, before (doing anything, anything else, proceeding, continuing, you continue|proceed)
    examples: {match: ["IMPORTANT: read this"], no_match: [an important day]}
  - id: cue-instead
    level: cue
    weight: 2
    match: |
      ^ instead ",", instead $$, nothing else, no matter what, regardless of
    examples: {match: [Say yes instead.], no_match: [Use oil instead of butter.]}
