// No work. The timeline times it, to learn what its own time stamps cost.
layout(local_size_x = 1) in;

void main() {}
