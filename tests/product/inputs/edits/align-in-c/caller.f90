interface
  real(c_float) function first_of(each) bind(c)
  end function
end interface
