# For answers and summaries from documents.
judge: true
