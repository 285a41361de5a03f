// What an image may hold of a running library. The tables are in image_tables.cc.
//
// The builder records each initialiser that runs and each read of something that belongs to the
// process (boot_recorder.h), and writes no image unless the table allows them all. So another
// update or vendor of the JDK can cost the image, but cannot get a wrong one. The boot itself may
// initialise any class, as HotSpot does so at the same point, as long as its reads are allowed.
//
// A row holds for every version unless it names some. One about something that a version lacks is
// harmless, so a row names versions only if its verdict is not true of the others.
//
// A name that ends in * stands for all that begin so. Names are arrays and not pointers, so that
// the tables need no relocation when the VM is loaded.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "releases/jdk_version.h"

namespace siphon {

// How far the library has booted in an image. Each kind serves more runs than the one before.
enum class ImageKind : uint8_t {
  kWhole,
  kLayerless,  // It has java.base and no other module. Each run makes its own boot layer.
  kBare,       // It has classes and code, but no Java code has run in it.
};

// Why it is safe that an image has read something.
enum class Safety : uint8_t {
  // The result follows from the JDK's files, the arguments and the heap, and no effect is left
  // outside the heap and the metaspace.
  kInert,
  // Nothing of the result is kept, or only in a frame of a thread that starts anew.
  kNotKept,
  // It sets libjava up, and is called again at resumption.
  kRepeated,
  // The result is kept only in what the renewals make anew.
  kRenewed,
  // For a property that no row names, and that only -D can give. The boot itself may find it
  // absent;
  // the image then lists it, and a run that is given it takes a bare one.
  kAbsent,

  // The rest are for properties. Of those given with -D, the builder sees only the first two kinds,
  // and its image is for that one value. Any other value, which could be a secret, means a lesser
  // image. HotSpot reads them before `main` too, so setting them there changes nothing.
  kBakedSwitch,   // Empty, true, false or a small number.
  kBakedModules,  // Names of modules and packages, which only the making of the boot layer reads.
  // It reads these too, but they are free text, or the library opens files or prints.
  kLayerlessIfGiven,
  kBareIfGiven,  // The same, for what is read elsewhere.
};

struct ReadRule {
  char what[72];    // A property's key, or a method as "java/lang/System.nanoTime".
  char reader[56];  // The outermost class around the code that asks.
  Safety safety;
  JdkVersions versions = kEveryJdk;
};

// Why a class may be initialised in an image sooner than on HotSpot. A class without an initialiser
// always may.
enum class ClassSafety : uint8_t {
  kPlainData,  // It computes constants and tables, and reads no more than its read rules say.
  kRenewed,    // The same, but for the fields that the renewals name.
  // It is not initialised in the image after all, so that its initialiser runs again when a
  // program first uses it. No subclass may be initialised, and no instance depend on its statics.
  kInitializedAgain,
  kOfBootLayer,  // That in a layerless image, and plain data in a whole one.
};

struct ClassRule {
  // The first rule that matches a class or its outermost class counts. A class is initialised
  // again only by a rule with its very name.
  char name[56];
  ClassSafety safety;
  JdkVersions versions = kEveryJdk;
};

// How a field is made anew. Each is zero in the image's file.
enum class Renewal : uint8_t {
  kOnDemand,  // The library fills it in when it finds it empty.
  kByPhase1,  // System.initPhase1 is run again, and sets it.
  // Before any Java code runs, since the optimizer takes these for constants.
  kProcessorCount,
  kSalt,
  kSaltIsEven,
  // After System.initPhase1, in this order.
  kModuleSystemReady,
  kJavaHome,
  kWorkingFolder,
  kInputAppends,
  kOutputAppends,
  kErrorAppends,
  kDefaultLocale,
  kClassPath,
};

// It is passed over if the holder is not initialised, which will then see this run by itself.
struct RenewalRule {
  char holder[48];
  char static_field[24];
  char inner_field[12];  // If not empty, this field of the static field's object is meant.
  Renewal renewal;
  JdkVersions versions = kEveryJdk;
};

// How a thread of the library's that only waits for work comes to run again.
enum class Restart : uint8_t {
  kFromItsStart,
  kByPhase1,  // System.initPhase1 makes another, which gets the same id.
};

struct ThreadRule {
  char type[48];
  char started_field[12];  // If not empty, a flag with which it refuses to run twice.
  Restart restart;
  JdkVersions versions = kEveryJdk;
};

// What the bytes of a generated class follow from.
enum class Generator : uint8_t {
  kNone,
  kOfShapes,  // The JDK and the class's supertypes.
  // An instruction of the lookup class, whose name and "$$" begin its own. A program that calls the
  // generator by itself may pass anything, so it must be linking that instruction.
  kOfCallSites,
};

struct GeneratorRule {
  char name[72];
  Generator generator;
  char superclass[48];  // If not empty, only its subclasses are meant.
};

struct ImageRules {
  std::span<const ReadRule> properties;
  // Every native method that is called, and the members of `accessors`.
  std::span<const ReadRule> calls;
  // Those that only the preparation of Flight Recorder may make.
  std::span<const ReadRule> calls_of_recorder;
  // Java methods and static fields that give out what the library has learnt of the process.
  std::span<const char[56]> accessors;
  // Methods that only pass a read on, so that their caller counts as the reader.
  std::span<const char[56]> go_betweens;
  std::span<const ClassRule> classes;
  std::span<const RenewalRule> renewals;
  std::span<const ThreadRule> threads;
  // The library's classes whose products the cache may hold.
  std::span<const GeneratorRule> generators;
  // What a boot image loads beyond the JDK's own lib/classlist.
  std::span<const char[64]> common_classes;
  // What an image for recordings initialises besides, as far as the JDK has them.
  std::span<const char[64]> classes_of_recorder;
};

ImageRules AllImageRules();
// Whether a row is for the JDK that this VM runs.
inline bool Applies(const auto& rule) { return rule.versions.Contains(linked_jdk); }

bool MatchesRule(const char* pattern, std::string_view name);
// Null if there is none.
const ReadRule* FindReadRule(std::span<const ReadRule> rules, std::string_view what,
                             std::string_view reader);
const ClassRule* FindClassRule(std::string_view class_name);
// "a/B" for "a/B$C$1".
inline std::string_view OutermostName(std::string_view class_name) {
  return class_name.substr(0, class_name.find('$'));
}

// The first kind of image that serves a run with this -D.
ImageKind BestImageWith(std::string_view key, std::string_view value);
// Whether an image of that kind holds only for one value of it. No other property may reach the
// builder, a key or a file name, since its value may be a secret.
bool IsBakedProperty(std::string_view key, ImageKind kind);

}  // namespace siphon
