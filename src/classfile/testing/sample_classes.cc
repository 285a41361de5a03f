#include "classfile/testing/harness.h"

namespace siphon {
namespace {

using enum ConstantTag;

const MethodSpec kMethods[] = {
    {.descriptor = "(IJFD)D",
     .code = "iload_0 iconst_2 imul ineg i2l lload_1 lxor iconst_1 lshl l2f fload_3 fdiv f2d "
             "dload 4 dadd dup2 dconst_1 dcmpl i2b wide istore 6 wide iinc 6 -300 dreturn"},
    {
        .code = "iconst_1 fconst_2 swap dup_x1 dup_x2 dup2 dup2_x1 pop2 dup2_x2 pop pop lconst_1 "
                "dup2_x2 ldc2_w 5 lcmp sipush 300 bipush 3 ldc 9 ldc_w 'text nop return",
    },
    {.descriptor = "([[I[Z)[Ljava/lang/Object;",
     .code =
         "aload_0 iconst_0 aaload iconst_1 aload_1 iconst_0 baload iastore iconst_2 newarray 11 "
         "iconst_0 laload pop2 iconst_1 iconst_1 multianewarray [[[D 2 arraylength "
         "anewarray Made dup iconst_0 aconst_null aastore areturn"},
    {.descriptor = "(I)I",
     .code =
         "top: .frame I - iload_0 tableswitch 1 2 out top other "
         "other: .frame I - iload_0 lookupswitch 2 out -5 top 70000 far "
         "far: .frame I - iinc 0 1 iload_0 ifle top goto_w out out: .frame I - iload_0 ireturn"},
    {.descriptor = "(LMade;)V",
     .code = "aload_0 monitorenter start: aload_0 getfield Made.next:LMade; astore_1 aload_1 "
             "lconst_0 putfield Base.guarded:J end: aload_0 monitorexit return "
             "caught: .frame Made java/lang/Throwable athrow "
             ".catch start end caught AnException .catch start caught caught any"},
    {.descriptor = "(Z)LBase;",
     .code = "made: new Made dup iload_0 ifeq no iconst_1 goto call no: .frame I @made,@made "
             "iconst_0 call: .frame I @made,@made,I invokespecial Made.<init>:(I)V areturn"},
    {.name = "<init>",
     .descriptor = "(I)V",
     .flags = kAccPublic,
     .code = "aload_0 aconst_null putfield Made.next:LMade; iload_1 ifne go go: .frame this,I - "
             "aload_0 invokespecial Base.<init>:()V aload_0 invokespecial Base.guarded:()V return"},
    {.descriptor = "(Ljava/lang/Object;)Z",
     .code = "aload_0 checkcast Callable dconst_0 invokeinterface Callable.call:(D)LMade; "
             "invokevirtual Base.guarded:()LBase; dup putstatic Made.kept:LBase; "
             "getstatic Made.kept:LBase; if_acmpne no invokestatic interface Callable.of:()[I "
             "ifnull no no: .frame java/lang/Object,top,top - aload_0 instanceof [I ireturn"},
    // Frames of the short kinds: append, same, chop, one stack item, and the extended ones.
    {.code = "iconst_0 istore_0 lconst_0 lstore_1 nop nop aconst_null nop pop return",
     .code_attributes = {{"StackMapTable",
                          {0, 6, 253, 0, 4, 1, 4, 0, 250, 0, 0, 64, 5, 247, 0, 0, 5, 251, 0, 0}}}},
};

ClassBuilder NewMade() {
  ClassBuilder builder;
  builder.super_name = "Base";
  builder.interfaces = {"Callable", "java/io/Serializable"};
  builder.AddField(kAccPrivate, "next", "LMade;");
  return builder;
}

ByteString ClassWithDynamicConstants() {
  ClassBuilder b = NewMade();
  const int handle =
      b.MethodHandle(ReferenceKind::kInvokeStatic, b.Member(kMethodref, "A.link:()V"));
  const int type = b.Constant(kMethodType, Shorts({b.Utf8("(I)V")}));
  const int wide = b.Constant(kDynamic, Shorts({0, b.NameAndType("wide:D")}));
  b.attributes = {{"BootstrapMethods", Shorts({1, handle, 2, type, b.Class("[I")})}};
  std::string code = "ldc2_w #" + std::to_string(wide) + " invokedynamic make:(D)[I arraylength";
  for (const int index : {handle, type, b.Class("Made"), b.Constant(kFloat, Shorts({1, 2}))}) {
    code += " ldc #" + std::to_string(index);
  }
  b.AddMethod({.code = code + " return"});
  return b.Build();
}

ByteString ClassWithAttributes() {
  ClassBuilder b = NewMade();
  const int name = b.Utf8("n\xc3\xa4me\xe2\x82\xac");
  const int inner = b.Class("Made$Inner");
  const RawAttribute signature{"Signature", Shorts({b.Utf8("TT;")})};
  ByteString record = Shorts({1, name, b.Utf8("I")});
  b.AppendAttributes(record, {signature});
  b.attributes = {signature,
                  {"SourceFile", Shorts({name})},
                  {"InnerClasses", Shorts({1, inner, b.Class("Made"), name, kAccStatic})},
                  {"EnclosingMethod", Shorts({b.Class("Outer"), b.NameAndType("run:()V")})},
                  {"NestMembers", Shorts({1, inner})},
                  {"PermittedSubclasses", Shorts({1, inner})},
                  {"Record", record},
                  {"RuntimeVisibleAnnotations", Shorts({0})},
                  {"NestHostile", Shorts({inner})}};
  b.AddField(
      kAccStatic, "limit", "D",
      {{"ConstantValue", Shorts({b.Constant(kDouble, Shorts({1, 2, 3, 4}))})}, {"Deprecated", {}}});
  b.AddMethod({.descriptor = "([I)I",
               .code = "aload_0 arraylength ireturn",
               .code_attributes = {{"LineNumberTable", Shorts({2, 0, 10, 2, 11})},
                                   {"LocalVariableTable", Shorts({1, 0, 3, name, b.Utf8("[I"), 0})},
                                   {"LocalVariableTypeTable", Shorts({1, 0, 3, name, name, 0})}},
               .attributes = {{"Exceptions", Shorts({1, b.Class("AnException")})},
                              {"MethodParameters", {1, 0, 0, 0, 0}}}});
  b.AddMethod({.name = "elsewhere", .flags = kAccNative});
  return b.Build();
}

}  // namespace

std::vector<ByteString> SampleClasses() {
  std::vector<ByteString> classes = {ClassWithDynamicConstants(), ClassWithAttributes()};
  for (MethodSpec method : kMethods) {
    ClassBuilder builder = NewMade();
    method.max_stack = 20;
    builder.AddMethod(method);
    classes.push_back(builder.Build());
  }
  return classes;
}

}  // namespace siphon
