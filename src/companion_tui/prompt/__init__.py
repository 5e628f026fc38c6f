"""The only maker of a request: templates, the choice of documents, budget and cost."""
