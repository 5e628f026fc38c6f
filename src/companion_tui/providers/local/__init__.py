"""llama.cpp, embedded as a child process, and the models that it can fetch by name."""
