#include "text/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include "common/parallel.hpp"

namespace fewlabel::text {
namespace {

constexpr double kNoNumber = std::numeric_limits<double>::infinity();
constexpr int kExactDigits = 15, kExactPower = 22;
constexpr double kPowers[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                              1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                              1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }
char lowered(char letter) { return letter >= 'A' && letter <= 'Z' ? letter + ('a' - 'A') : letter; }

std::string_view trimmed(std::string_view cell) {
  while (!cell.empty() && is_space(cell.front())) cell.remove_prefix(1);
  while (!cell.empty() && is_space(cell.back())) cell.remove_suffix(1);
  return cell;
}

class Scanner {
 public:
  explicit Scanner(std::string_view cell) : rest_(cell) {}

  bool done() const { return rest_.empty(); }
  char next() const { return done() ? '\0' : rest_.front(); }

  bool take(char letter) {
    if (next() != letter) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_minus() { return !take('+') && take('-'); }

  // Appends the digits to `number`, which wraps round if they are too many, and counts them.
  Index take_digits(std::uint64_t& number) {
    Index count = 0;
    for (; is_digit(next()); ++count, rest_.remove_prefix(1)) number = 10 * number + (next() - '0');
    return count;
  }

 private:
  std::string_view rest_;
};

// Without a decimal mark, strtod does not depend on the locale.
double nearest(std::string_view cell, Index power) {
  std::string digits;
  for (const char letter : cell.substr(0, cell.find_first_of("eE"))) {
    if (is_digit(letter)) digits += letter;
  }
  return std::strtod((digits + 'e' + std::to_string(power)).c_str(), nullptr);
}

double number(std::string_view cell, const NumberStyle& style) {
  Scanner scanner(cell);
  const bool is_negative = scanner.take_minus(), may_be_grouped = scanner.next() != '0';
  std::uint64_t significand = 0;
  Index digits = scanner.take_digits(significand), power = 0;
  const char other_mark = style.mark == '.' ? ',' : '.', group = scanner.next();
  const bool is_grouped = may_be_grouped && digits >= 1 && digits <= 3 &&
                          (group == other_mark || group == ' ' || group == '\'');
  for (; is_grouped && scanner.take(group); digits += 3) {
    if (scanner.take_digits(significand) != 3) return kNoNumber;
  }
  if (scanner.take(style.mark)) {
    power = -scanner.take_digits(significand);
    digits -= power;
  } else if (is_grouped && group == other_mark && !style.is_stated) {
    return kNoNumber;
  }
  if (scanner.take('e') || scanner.take('E')) {
    const bool is_small = scanner.take_minus();
    std::uint64_t exponent = 0;
    if (const Index count = scanner.take_digits(exponent); count == 0 || count > 9)
      return kNoNumber;
    power += is_small ? -static_cast<Index>(exponent) : static_cast<Index>(exponent);
  }
  if (digits == 0 || !scanner.done()) return kNoNumber;
  double size = static_cast<double>(significand);
  if (digits > kExactDigits || std::abs(power) > kExactPower) {
    size = nearest(cell, power);
  } else if (power != 0) {
    size = power < 0 ? size / kPowers[-power] : size * kPowers[power];
  }
  return is_negative && size != kNoNumber ? -size : size;
}

double value(std::string_view cell, const NumberStyle& style) {
  if (cell.size() == 1 && is_digit(cell[0])) return cell[0] - '0';  // Most cells of counts.
  cell = trimmed(cell);
  if (const double found = number(cell, style); found != kNoNumber) return found;
  const bool is_gap = std::any_of(style.gaps.begin(), style.gaps.end(), [&](std::string_view gap) {
    return std::equal(gap.begin(), gap.end(), cell.begin(), cell.end(),
                      [](char known, char letter) { return known == lowered(letter); });
  });
  return is_gap ? std::numeric_limits<double>::quiet_NaN() : kNoNumber;
}

}  // namespace

void parse_numbers(const Context& context, const std::vector<std::string_view>& rows,
                   const std::int64_t* columns, const NumberStyle& style, MatrixView<double> out) {
  if (out.columns == 0) return;
  const auto [least, most] = std::minmax_element(columns, columns + out.columns);
  require(*least >= 0, "columns must not be negative");
  const auto wanted = static_cast<std::size_t>(*most) + 1;
  parallel_for(context, out.rows, grain_for(20 * out.columns), [&](Index begin, Index end) {
    std::vector<const char*> starts;  // Of each cell, and of the one that would follow the last.
    for (Index row = begin; row < end; ++row) {
      const char *at = rows[row].data(), *stop = at + rows[row].size();
      for (starts.assign(1, at); at <= stop && starts.size() <= wanted; starts.push_back(++at)) {
        while (at < stop && *at != style.joint) ++at;
      }
      for (Index place = 0; place < out.columns; ++place) {
        const auto column = static_cast<std::size_t>(columns[place]);
        if (column + 1 >= starts.size()) {
          out[row][place] = kNoNumber;
          continue;
        }
        const std::string_view cell(starts[column], starts[column + 1] - starts[column] - 1);
        out[row][place] = value(cell, style);
      }
    }
  });
}

}  // namespace fewlabel::text
