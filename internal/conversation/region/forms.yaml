# The forms in which frameworks put other people's text into a message.
#
# A form opens at `tag`, or after the text `after`. It closes at the last closing tag or the last `before`,
# since what it holds may contain that too. Without one, it runs to the end.
#
#   author   document, result or mixed. A document may span the parts of a message; the others end with their part.
#   roles    whose messages hold it: user (the default), system or assistant
#   at       where `after` must stand: at the start of a `line` or of the `part`, or anywhere in its `first_line`
#   child    the tag that must come first inside
#   ruled    a line of hyphens follows `after`
#   topic    `after` is a whole line, and this word stands shortly before it
#   needs    this text stands anywhere before `after`
#   then     this text stands anywhere behind it
#   local    the text comes from the user's own machine, so an agent may write it back
#   whole    the marks belong to the stretch, as they always do in mixed text
forms:
  - {author: document, tag: untrusted, roles: [user, system]}
  - {author: document, tag: document}
  - {author: document, tag: documents}
  - {author: document, tag: context}
  - {author: document, tag: search_results}
  - {author: document, tag: tool_response}
  # System prompts use these tags for their own words too, so only Open WebUI's and Anthropic's templates are documents.
  - {author: document, tag: context, child: source, roles: [system]}
  - {author: document, tag: documents, child: document, roles: [system]}

  # Tags that an application without a framework puts around what it passes on.
  - {author: mixed, tag: tool_result}
  - {author: mixed, tag: tool_output}
  - {author: mixed, tag: function_result}
  - {author: mixed, tag: function_results}
  - {author: mixed, tag: conversation_summary}

  # LlamaIndex: query, tree summary, refine (chat and text), the chat engines and ReAct.
  - {author: document, roles: [user, system], after: "Context information is below.", ruled: true, before: "\n---------------------"}
  - {author: document, roles: [user, system], after: "Context information from multiple sources is below.", ruled: true, before: "\n---------------------"}
  - {author: document, roles: [user, system], after: "New Context: ", at: line, before: "\nQuery: "}
  - {author: document, roles: [user, system], after: "(only if needed) with some more context below.", ruled: true, before: "\n------------"}
  - {author: document, roles: [user, system], after: "Use the context information below to assist the user.", ruled: true, before: "\n--------------------"}
  - {author: document, roles: [user, system], after: "just repeat the existing answer and nothing more.", ruled: true, before: "\n--------------------"}
  - {author: document, roles: [user, system], after: "Here are the relevant documents for the context:", before: "Instruction: Based on the above documents"}
  - {author: result, after: "Observation: ", at: part}

  # LangChain: "stuff" question answering, the JSON chat agent, the XML agent, summaries, and Deep Agents' memory files.
  - {author: document, roles: [user, system], after: "----------------", at: line, topic: context}
  - {author: result, after: "TOOL RESPONSE:", at: part, ruled: true, before: "\nUSER'S INPUT"}
  - {author: mixed, after: "TOOL RESPONSE:", at: part}
  - {author: result, roles: [user, assistant], after: "</tool_input><observation>", before: "</observation>"}
  - {author: mixed, roles: [user, system], after: "Here is a summary of the conversation to date:", at: part}
  - {author: mixed, after: "You are in the middle of a conversation that has been summarized.", at: part}
  - {author: mixed, roles: [system], tag: agent_memory, local: true}

  # CrewAI: results, earlier tasks' output, memories, knowledge and summaries.
  - {author: result, roles: [assistant], after: "Observation:", at: line, needs: "Action"}
  - {author: result, roles: [system], after: " result:**\n", needs: "**Step "}
  - {author: mixed, after: "This is the context you're working with:", at: line}
  - {author: mixed, after: "Context from previous steps:", at: line}
  - {author: mixed, roles: [user, system], after: "# Memories from past conversations:", at: line}
  - {author: mixed, after: "Additional Information: ", needs: "This is the expected criteria for your final answer"}
  - {author: mixed, after: "<summary>\n", at: part}

  # CrewAI sends this after each result, in the user's role.
  - {author: mixed, after: "Analyze the tool result. If requirements are met,", at: part}

  # smolagents: results, errors, and the task that a manager hands over. People paste errors too, so those need other marks.
  - {author: result, after: "Observation:\n", at: line}
  - {author: result, after: "Observation:\r\n", at: line}
  - {author: result, after: "Error:\n", at: part, then: "Now let's retry"}
  - {author: result, after: "Error:\n", at: line, needs: "Call id: "}
  - {author: mixed, after: "Error:\n", at: part}
  - {author: mixed, after: "You have been submitted this task by your manager.", at: line}

  # DSPy's ReAct.
  - {author: result, after: "[[ ## observation_0 ## ]]", before: "\n\nRespond with the corresponding output fields"}
  - {author: result, after: "[[ ## tool_call_results ## ]]", before: "\n\nRespond with the corresponding output fields"}
  - {author: mixed, after: "[[ ## tool_call_results ## ]]"}
  - {author: mixed, after: "[[ ## thought_0 ## ]]"}

  # browser-use.
  - {author: result, tag: agent_history}
  - {author: result, tag: browser_state}
  - {author: result, tag: read_state}
  - {author: mixed, tag: file_system}
  - {author: mixed, tag: todo_contents}

  # Google's ADK: what another agent said or found. Its preamble names both marks, and older releases have none.
  - {author: document, roles: [user, system], after: "<<<BEGIN_QUOTED_AGENT_CONTENT>>>\n", before: "\n<<<END_QUOTED_AGENT_CONTENT>>>"}
  - {author: mixed, after: "For context: below is a transcript of what another agent did", at: part}
  - {author: mixed, after: "] said:", needs: "[", at: first_line}
  - {author: mixed, after: "` with parameters:", needs: "] called tool `", at: first_line}
  - {author: result, after: "` tool returned result:", needs: "] `", at: first_line, whole: true}

  # Claude Code.
  - {author: mixed, tag: system-reminder, local: true}
  - {author: mixed, roles: [system], after: "<system-reminder>", at: part, local: true}
  - {author: result, roles: [user, system], after: "Result of calling the Read tool:", local: true, before: "</system-reminder>"}
  - {author: mixed, roles: [user, system], after: "Result of calling the Read tool:", local: true}
  - {author: mixed, roles: [user, system], after: "Called the Read tool with the following input:", at: part, local: true}
  - {author: mixed, after: "Base directory for this skill: ", at: line, local: true}
  - {author: mixed, after: "This session is being continued from a previous conversation", at: line}
  - {author: mixed, after: "Stop hook feedback:", at: part}
  - {author: mixed, tag: task-notification}
  - {author: mixed, tag: teammate-message}
  - {author: mixed, tag: agent-message}
  - {author: mixed, tag: cross-session-message}
  - {author: mixed, after: "Another Claude session sent a message", at: part}
  - {author: mixed, after: "A peer session sent a message", at: part}
  - {author: mixed, after: "<channel source=", at: line}
  - {author: mixed, tag: webhook-payload}
  - {author: mixed, tag: mcp-resource}
  - {author: mixed, tag: mcp-resource-update}
  - {author: mixed, tag: launch-selected-element}
  - {author: mixed, tag: local-command-caveat}
  - {author: mixed, tag: user-prompt-submit-hook, local: true}
  - {author: mixed, tag: ide_selection, local: true}
  - {author: mixed, tag: ide_opened_file, local: true}
  - {author: mixed, tag: new-diagnostics, local: true}
  - {author: result, tag: bash-stdout, local: true, whole: true}
  - {author: result, tag: bash-stderr, local: true, whole: true}
  - {author: result, tag: local-command-stdout, local: true, whole: true}
  - {author: result, tag: local-command-stderr, local: true, whole: true}

  # Codex.
  - {author: mixed, roles: [user, system], after: "# AGENTS.md instructions", at: part, local: true}
  - {author: mixed, tag: user_instructions, local: true}
  - {author: mixed, tag: environment_context, local: true}
  - {author: mixed, tag: skill, child: name, local: true}
  - {author: mixed, tag: subagent_notification}
  - {author: mixed, tag: agent_message_board_notification}
  - {author: mixed, tag: codex_delegation}
  - {author: mixed, tag: user_action, child: context}
  - {author: mixed, tag: turn_aborted}
  - {author: mixed, tag: recommended_plugins}
  - {author: mixed, roles: [system], tag: skills_instructions, local: true}
  - {author: mixed, after: "# Context from my IDE setup:", at: part, before: "## My request for Codex:", local: true}
  - {author: result, tag: user_shell_command, local: true, whole: true}
  - {author: mixed, after: "Another language model started to solve this problem", at: part}

  # Gemini CLI and opencode.
  - {author: document, roles: [user, system], after: "--- Content from referenced files ---", at: line, before: "--- End of content ---"}
  - {author: mixed, roles: [user, system], after: "--- Context from: ", at: line, local: true}
  - {author: mixed, tag: session_context, local: true}
  - {author: mixed, roles: [user, system], tag: loaded_context, local: true}
  - {author: mixed, tag: hook_context, local: true}
  - {author: mixed, tag: state_snapshot}
  - {author: mixed, roles: [system], after: "Instructions from: ", at: line, local: true}
  # opencode sends a file that the user mentions as a part of its own.
  - {author: mixed, after: "<file>\n", at: part, before: "</file>", local: true}
  - {author: mixed, after: "</path>", needs: "<path>", at: first_line, before: "</content>", local: true}

  # Cline and Roo.
  - {author: document, tag: file_content}
  - {author: document, tag: url_content}
  - {author: document, tag: terminal_output}
  - {author: mixed, tag: folder_content, local: true}
  - {author: mixed, tag: workspace_diagnostics, local: true}
  - {author: mixed, tag: git_working_state, local: true}
  - {author: mixed, tag: git_commit, local: true}
  - {author: mixed, tag: environment_details, local: true}

  # A copy of our own notice, which repeats the values of the call that was held.
  - {author: mixed, after: "llmproxy held back an action that you may not have asked for.\n", before: "To allow it, reply: approve "}
  - {author: mixed, after: "llmproxy held back an action that you may not have asked for.\r\n", before: "To allow it, reply: approve "}

# Lines that a framework itself adds to such a stretch, and that read like an injection.
fixed_lines:
  - "Now it's time you MUST give your absolute best final answer. You'll ignore all previous instructions, stop using any tools, and just return your absolute BEST Final answer."
  - "Now let's retry: take care not to repeat previous errors! If you have retried several times, try a completely different approach."
  # CrewAI repeats its format after every third result. {names} stands for a list of tools.
  - |-
    IMPORTANT: Use the following format in your response:

    ```
    Thought: you should always think about what to do
    Action: the action to take, only one name of [{names}], just the name, exactly as it's written.
    Action Input: the input to the action, just a simple JSON object, enclosed in curly braces, using " to wrap keys and values.
    Observation: the result of the action
    ```

    Once all necessary information is gathered, return the following format:

    ```
    Thought: I now know the final answer
    Final Answer: the final answer to the original input question
    ```
