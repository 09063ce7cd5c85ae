#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_null_initializer : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
layout(local_size_x = 16, local_size_y = 2) in;
layout(binding = 0) coherent buffer Integers { int ints[]; };
layout(binding = 1) buffer Floats { float floats[]; };
layout(binding = 2) coherent buffer Results { uint results[]; };

#define LOCAL gl_LocalInvocationIndex
#define GROUP (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x)
#define ID (GROUP * 32u + LOCAL)
#define I(k) ints[ID + 37u * (k)]
#define U(k) uint(I(k))
#define F(k) floats[ID + 37u * (k)]
#define V2(k) vec2(F(k), F(k + 1))
#define V3(k) vec3(V2(k), F(k + 2))
#define V4(k) vec4(V3(k), F(k + 3))

// Each invocation appends to its own 48 results. Adding zero hides the sign of a zero.
uint count = 0u;
void put(uint x) { results[ID * 48u + count++] = x; }
void put(int x) { put(uint(x)); }
void put(bool x) { put(uint(x)); }
void put(float x) { put(x == 0.0 ? 0u : floatBitsToUint(x)); }
#define PUT_EACH(v) for (int part = 0; part < (v).length(); part++) put((v)[part]);
#define PUT64(x) put(uint(x)); put(uint((x) >> 32));
