<!-- Stands for a revision of the specification in which CLZ gains a mode. -->
<tosa>
  <version major="1" minor="1"/>
  <operator>
    <name>CLZ</name>
    <arguments>
      <argument category="input" name="input1" type="tensor_t" tensor-element-type="in_out_t"/>
      <argument category="output" name="output" type="tensor_t" tensor-element-type="in_out_t"/>
    </arguments>
    <typesupport in_out_t="i16_t"><op_profile name="EXT-INT16"/></typesupport>
  </operator>
</tosa>
