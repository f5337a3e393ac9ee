// Compiles as it stands. Each -DMISTAKE_name swaps one piece for its faulty twin, which must be refused with
// the message after `error:`.

#include <aligned/access.hpp>
#include <aligned/allocator.hpp>
#include <aligned/c2719.hpp>
#include <aligned/complex.hpp>
#include <aligned/layout.hpp>
#include <aligned/soa.hpp>

struct Plain {
  int id;
  float mass;
#ifdef MISTAKE_padding  // error: Plain has padding
  char tag;
#endif
};
ALIGNED_ASSERT_NO_PADDING(Plain);

struct Pinned {
#ifdef MISTAKE_moved_field  // error: the fields of Pinned are not at offsets 0, 4, 6
  short b, c;
  int a;
#elif defined(MISTAKE_changed_size)       // error: Pinned is not 8 bytes
  int a, b, c;
#elif defined(MISTAKE_changed_alignment)  // error: Pinned is not aligned to 4
  alignas(8) int a;
  short b, c;
#else
  int a;
  short b, c;
#endif
};
ALIGNED_ASSERT_LAYOUT(Pinned, 8, 4, 0, 4, 6);

struct WithArray {
  float position[3];
  float mass;
};
#ifdef MISTAKE_field_left_out  // error: leaves out a field
ALIGNED_FIELDS(WithArray, position);
#elif defined(MISTAKE_fields_out_of_order)  // error: must name each field once, in the order of declaration
ALIGNED_FIELDS(WithArray, mass, position);
#elif !defined(MISTAKE_unlisted_array)      // error: a struct with a C array.*ALIGNED_FIELDS
ALIGNED_FIELDS(WithArray, position, mass);
#endif
constexpr auto with_array = aligned::layout_of<WithArray>;

struct WithConstructor {
  explicit WithConstructor(int);
  int value;
};
#ifndef MISTAKE_unlisted_constructor  // error: a type with constructors.*ALIGNED_FIELDS
ALIGNED_FIELDS(WithConstructor, value);
#endif
aligned::soa_view<WithConstructor> with_constructor;

struct Named {
  std::string name;
};
#ifndef MISTAKE_unlisted_string  // error: a struct that is not trivially copyable.*ALIGNED_FIELDS
ALIGNED_FIELDS(Named, name);
#endif
constexpr auto named = aligned::layout_of<Named>;

struct Derived : Pinned {
  int extra;
};
#ifndef MISTAKE_unlisted_base  // error: a struct with a base class.*ALIGNED_FIELDS
ALIGNED_FIELDS(Derived, a, b, c, extra);
#endif
constexpr auto derived = aligned::layout_of<Derived>;

struct Flags {
#ifdef MISTAKE_bit_field  // error: cannot see a bit-field
  unsigned bits : 3;
#else
  unsigned bits;
#endif
};
constexpr auto flags = aligned::layout_of<Flags>;

struct Precise {
#ifdef MISTAKE_long_double_field  // error: treats a long double field as a double
  long double value;
#else
  double value;
#endif
};
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(Precise);

#ifdef MISTAKE_by_value  // error: rotate takes a class aligned above 4 by value
void rotate(int, aligned::complex<double>);
#else
void rotate(int, aligned::param<aligned::complex<double>>);
#endif
ALIGNED_ASSERT_NO_C2719(rotate);

#ifdef MISTAKE_complex_of_struct  // error: aligned::complex takes float or double
aligned::complex<Plain> number;
#else
aligned::complex<int> number;
#endif

#ifdef MISTAKE_abs_of_integers  // error: a complex of integers has
auto magnitude() { return abs(number); }
#else
auto magnitude() { return abs(aligned::complex<float>(number)); }
#endif

#ifdef MISTAKE_odd_alignment  // error: must be a power of two
aligned::allocator<int, 24> allocator;
#else
aligned::allocator<int, 32> allocator;
#endif

struct Spelled {
  Spelled(const Spelled& other);
  int value;
};
#ifndef MISTAKE_not_trivially_copyable  // error: must be trivially copyable.*ALIGNED_BYTE_COPYABLE
ALIGNED_BYTE_COPYABLE(Spelled);
#endif
auto fetch(const Spelled* pointer) { return aligned::load(pointer); }

// Compilers differ in how they look into a member that is a struct itself.
template <class T>
struct Holder {
  int id;
  T held;
};
struct Counted {
  Counted();
  Counted(const Counted& other);
};
static_assert(!aligned::is_byte_copyable_v<Holder<Holder<Counted>>>);
static_assert(aligned::is_byte_copyable_v<Holder<Holder<int>>>);

struct Owner {
  std::string name;
};
#ifdef MISTAKE_soa_of_string  // error: has a destructor.*Keep that member in an array of its own
aligned::soa_view<Owner> owners;
#elif defined(MISTAKE_soa_of_scalar)  // error: needs a struct here
aligned::soa_view<float> scalars;
#endif

struct Star {
  float x, mass;
};
#ifndef MISTAKE_unusual_name  // error: for_other_names_add_ALIGNED_FIELDS
ALIGNED_FIELDS(Star, x, mass);
#endif
float weigh(aligned::soa_view<Star> stars) { return stars[0].x * stars[0].mass; }

#ifdef MISTAKE_store_to_const  // error: is read-only
void put(aligned::soa_view<const Plain> view) { view.store(0, {}); }
#else
void put(aligned::soa_view<Plain> view) { view.store(0, {}); }
#endif
