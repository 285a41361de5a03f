// What an image may hold of a running library: one table for each version of the JDK.
//
// The builder records each initialiser that runs and each read of something that belongs to the
// process (boot_recorder.h), and writes no image unless the table allows them all. So another
// update or vendor of the JDK can cost the image, but cannot get a wrong one.
//
// A name that ends in * stands for all that begin so. Names are arrays and not pointers, so that
// the tables need no relocation when the VM is loaded.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace siphon {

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

  // The rest are for properties. Of those given with -D, the builder sees only these two kinds,
  // and its image is for that one value. Any other value, which could be a secret, means a bare
  // image. HotSpot reads them before `main` too, so setting them there changes nothing.
  kBakedSwitch,   // Empty, true, false or a small number.
  kBakedModules,  // Names of modules and packages.
  // An image is only for runs without it: it is free text, or the library opens files or prints.
  kBareIfGiven,
};

struct ReadRule {
  char what[72];    // A property's key, or a method as "java/lang/System.nanoTime".
  char reader[56];  // The outermost class around the code that asks.
  Safety safety;
};

// Why a class may be initialised in an image. A class without an initialiser always may.
enum class ClassSafety : uint8_t {
  kPlainData,  // It computes constants and tables, and reads no more than its read rules say.
  kRenewed,    // The same, but for the fields that the renewals name.
  // It is not initialised in the image after all, so that its initialiser runs again when a
  // program first uses it. It must have no subclass, and no instance that depends on its statics.
  kInitializedAgain,
};

struct ClassRule {
  char name[56];  // It covers the nested classes too. The first rule that matches counts.
  ClassSafety safety;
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
};

// A thread of the library that only waits for work, and so can run again from its start.
struct ThreadRule {
  char type[48];
  char started_field[12];  // If not empty, a flag with which it refuses to run twice.
};

struct ImageRules {
  int jdk_version;
  std::span<const ReadRule> properties;
  // Every native method that is called, and the Java methods of `accessors`.
  std::span<const ReadRule> calls;
  // Java methods that give out what the library has learnt of the process.
  std::span<const char[56]> accessors;
  // Methods that only pass a read on, so that their caller counts as the reader.
  std::span<const char[56]> go_betweens;
  std::span<const ClassRule> classes;
  std::span<const RenewalRule> renewals;
  std::span<const ThreadRule> threads;
};

ImageRules Jdk17ImageRules();
// For the JDK that this VM runs.
inline ImageRules CurrentImageRules() { return Jdk17ImageRules(); }

bool MatchesRule(const char* pattern, std::string_view name);
// Null if there is none.
const ReadRule* FindReadRule(std::span<const ReadRule> rules, std::string_view what,
                             std::string_view reader);
const ClassRule* FindClassRule(std::string_view class_name);
// "a/B" for "a/B$C$1".
inline std::string_view OutermostName(std::string_view class_name) {
  return class_name.substr(0, class_name.find('$'));
}

// What a property that is given with -D does to the choice of an image.
enum class PropertyEffect { kNone, kBaked, kBare };
PropertyEffect EffectOfProperty(std::string_view key, std::string_view value);

}  // namespace siphon
