# For agents that read mail or the web, and then act.
review: true
scan: [tools, documents, mixed, tool_descriptions]
