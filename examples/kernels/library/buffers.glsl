layout(binding = 0) readonly buffer Input { float values[]; };
layout(binding = 1) writeonly buffer Output { float results[]; };
layout(push_constant) uniform Sizes { uint count; };
