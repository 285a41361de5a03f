#include <fcntl.h>
#include <jni.h>
#include <sys/stat.h>
#include <unistd.h>

// Makes each descriptor of the VM's own refer to the file "mine", as if the program had closed it
// and then opened that.
extern "C" JNIEXPORT void Java_Descriptors_takeOver(JNIEnv* /*env*/, jclass /*type*/) {
  const int mine = open("mine", O_RDWR);
  for (int file = STDERR_FILENO + 1; file < 64; ++file) {
    struct stat status {};
    const bool is_in_memory = fstat(file, &status) == 0 && status.st_nlink == 0;
    if (is_in_memory || (fcntl(file, F_GETFD) == FD_CLOEXEC && status.st_size < 1 << 20)) {
      dup2(mine, file);
    }
  }
}
