// Compiles as it stands. Each -DMISTAKE_name swaps one piece for its faulty twin, which must be refused with
// the message after `error:`.

#include <aligned/access.hpp>
#include <aligned/allocator.hpp>
#include <aligned/c2719.hpp>
#include <aligned/complex_struct.hpp>
#include <aligned/layout.hpp>
#include <aligned/soa.hpp>
#include <aligned/with_alignment.hpp>

#include <complex>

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
#else
ALIGNED_FIELDS(WithArray, position, mass);
#endif
constexpr auto with_array = aligned::layout_of<WithArray>;

struct Atom {
  double x;
  float mass;
  int id;
  char kind, state;
  double energy;
};
#ifdef MISTAKE_field_in_the_padding_left_out  // error: leaves out a field
ALIGNED_FIELDS(Atom, x, mass, kind, state, energy);
#elif defined(MISTAKE_byte_left_out)  // error: leaves out a field
ALIGNED_FIELDS(Atom, x, mass, id, kind, energy);
#else
ALIGNED_FIELDS(Atom, x, mass, id, kind, state, energy);
#endif

struct WithConstructor {
  explicit WithConstructor(int);
  int value;
};
#ifndef MISTAKE_unlisted_constructor  // error: a type with constructors.*ALIGNED_FIELDS
ALIGNED_FIELDS(WithConstructor, value);
#endif
aligned::soa_view<WithConstructor> with_constructor;

struct NeedsAValue {
  int id;
  WithConstructor value;
};
#ifndef MISTAKE_unlisted_without_default  // error: has no default value.*ALIGNED_FIELDS
ALIGNED_FIELDS(NeedsAValue, id, value);
#endif
constexpr auto needs_a_value = aligned::layout_of<NeedsAValue>;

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

class Sealed {
 public:
  int get() const { return value_; }

 private:
  int value_;
};
struct Envelope {
  Sealed sealed[2];
  std::complex<float> known;
};
#ifndef MISTAKE_hidden_nested_fields  // error: cannot compare a nested
                                      // struct.*ALIGNED_FIELDS.*ALIGNED_TRUST_LAYOUT
ALIGNED_TRUST_LAYOUT(Sealed);
#endif
ALIGNED_ASSERT_SAME_ON_HOST_AND_DEVICE(Envelope);

struct Sample {
#ifdef MISTAKE_imaginary_part_first  // error: Sample must hold its real part first
  float i, r;
#else
  float r, i;
#endif
};
ALIGNED_COMPLEX_STRUCT(Sample, r, i);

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

void search_and_swap(aligned::soa_view<Star> stars) {
#ifdef MISTAKE_assignment_to_named_row  // error: is no copy.*Body row = view
  auto best = stars[0];
  best = stars[1];
#elif defined(MISTAKE_swap_through_named_row)  // error: is no copy
  auto kept = stars[0];
  stars[0] = stars[1];
  stars[1] = kept;
#elif defined(MISTAKE_swap_through_moved_row)  // error: is no copy
  auto kept = stars[0];
  stars[0] = stars[1];
  stars[1] = std::move(kept);
#elif defined(MISTAKE_store_of_named_row)      // error: is no copy
  const auto kept = stars[0];
  stars[0] = stars[1];
  stars.store(1, kept);
#else
  const Star kept = stars[0];
  stars[0] = stars[1];
  stars[1] = kept;
#endif
}

struct Place {
  float x, y, z;
};
struct Span {
  float low, high, step;
};
float sum(const Place* places);
#ifdef MISTAKE_padded_array_as_plain  // error: with_alignment<Place, 16>.*Place
float sum_padded(aligned::padded<Place>* places) { return sum(places); }
#elif defined(MISTAKE_padded_unknown_name)  // error: with_alignment<Span, 16>.*low
float low_of(aligned::padded<Span> span) { return span.low; }
#else
float low_of(aligned::padded<Span> span, aligned::padded<Place> place) { return span->low + place.x; }
#endif
