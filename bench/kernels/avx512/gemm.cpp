/* Multiplies two square matrices of floats with Eigen. */
#include "../kernel.h"

#include <Eigen/Core>

uint64_t kernel_call(const void *input, size_t size)
{
    const Eigen::Index side = 96;
    require(size == 2 * side * side * sizeof(float));
    const auto *numbers = static_cast<const float *>(input);
    const Eigen::Map<const Eigen::MatrixXf> left(numbers, side, side);
    const Eigen::Map<const Eigen::MatrixXf> right(numbers + side * side, side, side);
    static Eigen::MatrixXf product(side, side);
    product.noalias() = left * right;
    return product(0, 0) > 0;
}
