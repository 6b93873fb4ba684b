#version 450 core
// The frame around one of RetroArch's shaders, once it has been translated for OpenGL.
BT_PREAMBLE

#ifdef BT_VERTEX
BT_VERTEX_CODE
#else
BT_FRAGMENT_CODE
#endif

void main() {
    bt_assign();
    bt_main();
    bt_end_loops();
#if !defined(BT_VERTEX) && defined(BT_HAS_RESULT)
    bt_result = BT_CLAMPED(bt_result);
#endif
}
